joulie_add_plugin(lowest-weight SOURCES lowest_weight.cpp LIBRARIES free-share)
