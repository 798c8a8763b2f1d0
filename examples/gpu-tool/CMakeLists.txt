# The tool of docs/gpu-tool-api.md. Its test builds it as that page says; this is for the linters.
add_library(example-gpu-tool OBJECT branches.c)
