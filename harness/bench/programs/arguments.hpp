// Each of these programs takes PASSES [MISTAKE]. A comment with the mistake's name marks the line to blame.
#include <cstdlib>
#include <string>

struct arguments {
    long passes;
    std::string mistake;

    arguments(int argc, char **argv) : passes(std::atol(argv[1])), mistake(argc > 2 ? argv[2] : "")
    {
    }
};
