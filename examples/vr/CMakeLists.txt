simcheck_plugin(vr simcheck::cluster)
