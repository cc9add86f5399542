joulie_add_plugin(completion SOURCES completion.cpp)
