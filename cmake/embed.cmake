# Writes OUTPUT, the C table of every file under MODELS (see src/base/shipped.h).

file(GLOB_RECURSE names RELATIVE "${MODELS}" "${MODELS}/*.yaml" "${MODELS}/*.isa"
     "${MODELS}/*.ptx" "${MODELS}/*.css")
list(SORT names)
set(source "#include \"base/shipped.h\"\n\nconst struct shipped_file shipped_files[] = {\n")
foreach(name IN LISTS names)
  file(READ "${MODELS}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
  string(APPEND source "    {\"${name}\", \"${text}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}    {0},\n};\n")
