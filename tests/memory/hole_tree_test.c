#include "base/random.h"
#include "memory/hole_tree.h"
#include "support/test.h"

#define NODES 300

/* A node's key is its index. */
static struct hole_node nodes[NODES];
static bool present[NODES];

static struct hole_node *scan(size_t from, size_t step, uint64_t bytes)
{
    for (size_t i = from; i < NODES; i += step) {
        if (present[i] && nodes[i].bytes >= bytes)
            return &nodes[i];
    }
    return NULL;
}

static int balanced_height(const struct hole_node *node)
{
    if (!node)
        return 0;
    int left = balanced_height(node->child[0]);
    int right = balanced_height(node->child[1]);

    assert_in_range(left - right + 1, 0, 2);
    return 1 + (left > right ? left : right);
}

static void searches_agree_with_a_scan_and_the_tree_stays_balanced(void **state)
{
    struct hole_node *root = NULL;
    uint64_t seed = 1;

    (void)state;
    for (size_t step = 0; step < 20000; step++) {
        size_t i = step < NODES ? step : random_between(&seed, 0, NODES - 1);
        struct hole_key from = {.middle = random_between(&seed, 0, NODES - 1)};
        uint64_t bytes = random_between(&seed, 800, 1010);

        if (present[i]) {
            hole_tree_remove(&root, &nodes[i]);
        } else {
            nodes[i] = (struct hole_node){{.middle = i}, random_between(&seed, 1, 1000)};
            hole_tree_insert(&root, &nodes[i]);
        }
        present[i] = !present[i];
        assert_ptr_equal(hole_tree_first(root, &from, bytes), scan(from.middle, 1, bytes));
        assert_ptr_equal(hole_tree_last(root, bytes), scan(NODES - 1, SIZE_MAX, bytes));
        balanced_height(root);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_agree_with_a_scan_and_the_tree_stays_balanced),
    };

    return RUN_TESTS(tests);
}
