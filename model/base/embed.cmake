# Writes FILES, as the table that model/base/built_in.h declares, to the C file OUTPUT.
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS FILES)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "  {\"${path}\", (const char *)file${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"model/base/built_in.h\"\n${arrays}"
                     "const tr_built_in tr_built_in_files[] = {\n${rows}  {0, 0}};\n")
