joulie_add_library(hardware-model SOURCES catalogue.cpp catalogue_hardware.cpp cpu_estimate.cpp LIBRARIES yaml-file)
