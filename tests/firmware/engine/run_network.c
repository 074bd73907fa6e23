/* Runs a model's network alone. Usage: run_network MODEL_BYTES SPARE_BYTES < MODEL_THEN_FEATURES
 * Writes each step's logits and heads. Every block has its exact size, for the sanitizers. */
#include <stdio.h>
#include <stdlib.h>

#include "engine.h"

static wl_engine engine;

static void *allocate(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block) {
        abort();
    }
    return block;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        return 2;
    }
    const size_t model_bytes = strtoul(arguments[1], NULL, 10);
    wl_model *model = allocate(model_bytes);
    if (wl_model_check(model, fread(model, 1, model_bytes, stdin)) != WL_MODEL_OK) {
        abort();
    }
    const size_t memory_bytes = wl_engine_memory_bytes(model) + strtoul(arguments[2], NULL, 10);
    void *memory = allocate(memory_bytes);
    if (!wl_engine_init(&engine, model, memory, memory_bytes)) {
        abort();
    }
    int8_t *arena = engine.network.arena;
    while (fread(arena, WL_INPUT_SIZE, 1, stdin) == 1) {
        wl_network_step(&engine.network);
        fwrite(arena + model->logits, 1, model->label_count, stdout);
        fwrite(arena + model->heads, 1, model->head_count, stdout);
    }
    free(memory);
    free(model);
    return 0;
}
