clleak_add_library(support USES m PkgConfig::Nettle PkgConfig::Uchardet)
