joulie_add_plugin(python SOURCES python.cpp interpreter.cpp LIBRARIES cluster-queries value-json DATA python_policy.py)
