joulie_add_plugin(schema SOURCES schema.cpp LIBRARIES value-json)
