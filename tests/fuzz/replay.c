/* In place of libFuzzer: gives a harness each file that is named. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct bytes input = {0};
        fprintf(stderr, "replaying %s\n", argv[i]);
        if (!file_read(argv[i], &input)) {
            perror(argv[i]);
            return 1;
        }
        /* Without room to spare, so that the sanitizers see a read past the end. */
        uint8_t *exact = malloc(MAX(input.size, 1U));
        assert(exact);
        LLVMFuzzerTestOneInput(memcpy(exact, bytes_text(&input), input.size), input.size);
        free(exact);
        bytes_free(&input);
    }
    return argc < 2;
}
