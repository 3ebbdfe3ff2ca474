simcheck_plugin(epoch_first simcheck::cluster)
