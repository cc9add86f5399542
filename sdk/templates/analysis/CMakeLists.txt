
# It lies beside the plugin, so that the host asks this analysis whenever the folder is on its plugin path.
configure_file(defaults.yaml defaults.yaml COPYONLY)
