find_package(fmt REQUIRED)
joulie_add_plugin(plugins-new SOURCES plugins_new.cpp LIBRARIES fmt::fmt)
