// What the bundled models share. `sources` maps a name to a path and its CorpusUse settings.
// Names are read in order, and a later corpus loses the abstracts of an earlier one.
local corpora = import 'corpora.libsonnet';
local light = import 'light.libsonnet';

{
  paths(sources):: { [name]: sources[name].path for name in std.objectFields(sources) },
  uses(sources):: { [name]: sources[name] { path:: null } for name in std.objectFields(sources) },

  // The archive of an earlier stage.
  stage(name):: corpora.runs + '/' + name + '/model.tar.gz',

  // BIORC800's dev set is a test set here, so a fifth of its training file stands in for it.
  prose_train: { path: corpora.biorc800.train, tenths: std.range(0, 7), hold_out_rest: true },
  prose_dev: { path: corpora.biorc800.train, tenths: [8, 9] },

  model(corpus, epochs, train, dev, cuts=null):: light.rnn(corpus, epochs) + {
    local reader = super.dataset_reader + { type: 'mixed' },
    dataset_reader: reader { corpora: $.uses(train), exclude: corpora.held_out_of_bundled, cuts: cuts },
    validation_dataset_reader: reader { corpora: $.uses(dev) },
    train_data_path: $.paths(train),
    validation_data_path: $.paths(dev),
    test_data_path:: null,
    evaluate_on_test: false,
    model+: {
      sentence_encoder+: { num_contexts: 2 },
      dropout: 0.2,
      embedding_dropout: 0.1,
      token_dropout: 0.05,
    },
    data_loader+: { batch_size: 32 },
    trainer+: { optimizer+: { weight_decay: 0.05 } },
  } + $.steady,

  // The dev sets are small, and their loss is a steadier guide to the best epoch than their F1.
  steady:: { trainer+: { validation_metric: '-loss' } },

  // `roles` and `pico` keep one sentence encoder, so that `label` runs it once for both.
  on_shared_encoder(similar_labels):: {
    model+: { initializer: { archive: $.stage('sentences'), similar_labels: similar_labels } },
    trainer+: { no_grad: ['^sentence_encoder'], optimizer+: { lr: 1.5e-3 } },
  },
}
