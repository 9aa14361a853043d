// The grid of Yamada et al. (2020), section 3.3, for the yamada configs: 12 trials.
// Their hidden sizes are for both directions together, and ours for each.
// Their objective sums over a batch of 30 abstracts and our loss is the mean, hence the factor.
{
  'model.contextualizer.hidden_size': [total / 2 for total in [50, 100, 200]],
  'trainer.optimizer.lr': [rate * 30 for rate in [0.005, 0.01, 0.02, 0.05]],
}
