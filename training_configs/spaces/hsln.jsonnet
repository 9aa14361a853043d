// A space to sample with --trials, for the hsln configs.
{
  'trainer.optimizer.lr': { low: 5e-4, high: 1e-2, log: true },
  'model.dropout,model.embedding_dropout': { low: 0.0, high: 0.5, step: 0.05 },
  'model.contextualizer.hidden_size': { type: 'int', low: 50, high: 200, step: 50 },
  'data_loader.batch_size': [8, 16, 32],
}
