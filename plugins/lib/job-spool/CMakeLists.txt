joulie_add_library(job-spool SOURCES job_codec.cpp recording.cpp spill.cpp spool.cpp spooled_source.cpp)
