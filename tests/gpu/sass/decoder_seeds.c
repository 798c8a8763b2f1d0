/* decoder_seeds FOLDER: writes an input for the fuzzer from each form of two architectures. */
#include <stdio.h>
#include <stdlib.h>

#include "decoder_input.h"
#include "samples.h"

static bool write_seeds(const char *folder, uint8_t architecture, struct rtfit_error *error)
{
    word_array words = sample_every_form(fuzzed_architectures[architecture], 1);
    bool ok = true;

    for (size_t i = 0; ok && i < words.count; i++) {
        struct decoder_input input = {{words.items[i].bits[0], words.items[i].bits[1]},
                                      .architecture = architecture};
        char path[4096];

        snprintf(path, sizeof(path), "%s/%u-%zu", folder, architecture, i);
        FILE *file = fopen(path, "w");

        ok = (file && fwrite(&input, sizeof(input), 1, file) == 1) || FAIL_ERRNO(error, "%s", path);
        if (file)
            fclose(file);
    }
    free(words.items);
    return ok;
}

int main(int argc, char **argv)
{
    struct rtfit_error error = {.message = "usage: decoder_seeds FOLDER"};

    if (argc == 2 && write_seeds(argv[1], 0, &error) && write_seeds(argv[1], 1, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
