set(JOULIE_PLUGIN_OUTPUT_DIR "${JOULIE_PLUGIN_OUTPUT_DIR}/engine")
joulie_add_plugin(probe SOURCES probe.cpp)
joulie_add_plugin(picky SOURCES picky.cpp)
joulie_add_plugin(pointed SOURCES pointed.cpp)
