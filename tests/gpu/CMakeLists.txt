rtfit_add_subdirectories(.)
