simcheck_plugin(chain simcheck::cluster)
