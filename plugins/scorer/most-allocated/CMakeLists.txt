joulie_add_plugin(most-allocated SOURCES most_allocated.cpp LIBRARIES free-share)
