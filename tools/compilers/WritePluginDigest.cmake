# Writes to OUTPUT a C++ file that holds the digest of the file PLUGIN.
file(SHA256 "${PLUGIN}" Digest)
string(SUBSTRING ${Digest} 0 16 Digest)
file(WRITE "${OUTPUT}"
  "namespace facet {\nextern const char PluginDigest[] = \"${Digest}\";\n}\n")
