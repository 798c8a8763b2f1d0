#include "memory/hole_tree.h"

#include "base/number.h"

enum side {
    LEFT,
    RIGHT
};

static bool is_before(const struct hole_key *a, const struct hole_key *b)
{
    if (a->major != b->major)
        return a->major < b->major;
    return a->middle != b->middle ? a->middle < b->middle : a->minor < b->minor;
}

static int height_of(const struct hole_node *node)
{
    return node ? node->height : 0;
}

static uint64_t largest_of(const struct hole_node *node)
{
    return node ? node->largest_bytes : 0;
}

static void summarise(struct hole_node *node)
{
    const struct hole_node *left = node->child[LEFT];
    const struct hole_node *right = node->child[RIGHT];

    node->height = 1 + (height_of(left) > height_of(right) ? height_of(left) : height_of(right));
    node->largest_bytes = max_u64(node->bytes, max_u64(largest_of(left), largest_of(right)));
}

static void attach(struct hole_node *parent, enum side side, struct hole_node *child)
{
    parent->child[side] = child;
    if (child)
        child->parent = parent;
}

/* Hangs `with`, which may be NULL, where `node` hangs. */
static void replace(struct hole_node **root, const struct hole_node *node, struct hole_node *with)
{
    struct hole_node *parent = node->parent;

    *(parent ? &parent->child[parent->child[RIGHT] == node] : root) = with;
    if (with)
        with->parent = parent;
}

/* A rotation: `node` takes its parent's place. */
static void lift(struct hole_node **root, struct hole_node *node)
{
    struct hole_node *parent = node->parent;
    enum side side = parent->child[RIGHT] == node;

    replace(root, parent, node);
    attach(parent, side, node->child[!side]);
    attach(node, !side, parent);
    summarise(parent);
    summarise(node);
}

/* Returns the node that then stands in its place. */
static struct hole_node *balance(struct hole_node **root, struct hole_node *node)
{
    enum side side = height_of(node->child[RIGHT]) > height_of(node->child[LEFT]);
    struct hole_node *taller = node->child[side];

    if (!taller || taller->height <= height_of(node->child[!side]) + 1) {
        summarise(node);
        return node;
    }
    struct hole_node *inner = taller->child[!side];

    if (inner && inner->height > height_of(taller->child[side])) {
        lift(root, inner);
        taller = inner;
    }
    lift(root, taller);
    return taller;
}

/* Goes up only as far as something changes, since in a large tree each node is a cache miss. */
static void repair_from(struct hole_node **root, struct hole_node *node)
{
    while (node) {
        uint64_t largest_bytes = node->largest_bytes;
        int height = node->height;

        node = balance(root, node);
        if (node->height == height && node->largest_bytes == largest_bytes)
            return;
        node = node->parent;
    }
}

void hole_tree_insert(struct hole_node **root, struct hole_node *node)
{
    struct hole_node **link = root;
    struct hole_node *parent = NULL;

    while (*link) {
        parent = *link;
        link = &parent->child[!is_before(&node->key, &parent->key)];
    }
    *link = node;
    node->parent = parent;
    node->child[LEFT] = NULL;
    node->child[RIGHT] = NULL;
    summarise(node);
    repair_from(root, parent);
}

static void remove_with_one_child(struct hole_node **root, struct hole_node *node)
{
    replace(root, node, node->child[node->child[LEFT] ? LEFT : RIGHT]);
    repair_from(root, node->parent);
}

void hole_tree_remove(struct hole_node **root, struct hole_node *node)
{
    struct hole_node *next = node->child[RIGHT];

    if (!node->child[LEFT] || !next) {
        remove_with_one_child(root, node);
        return;
    }
    while (next->child[LEFT])
        next = next->child[LEFT];
    remove_with_one_child(root, next);
    replace(root, node, next);
    attach(next, LEFT, node->child[LEFT]);
    attach(next, RIGHT, node->child[RIGHT]);
    next->height = node->height;
    next->largest_bytes = node->largest_bytes;
    repair_from(root, next);
}

struct hole_node *hole_tree_first(struct hole_node *root, const struct hole_key *from,
                                  uint64_t bytes)
{
    for (; root && root->largest_bytes >= bytes; root = root->child[RIGHT]) {
        if (is_before(&root->key, from))
            continue;
        struct hole_node *found = hole_tree_first(root->child[LEFT], from, bytes);

        if (found)
            return found;
        if (root->bytes >= bytes)
            return root;
    }
    return NULL;
}

struct hole_node *hole_tree_last(struct hole_node *root, uint64_t bytes)
{
    while (root) {
        if (largest_of(root->child[RIGHT]) >= bytes)
            root = root->child[RIGHT];
        else if (root->bytes >= bytes)
            return root;
        else
            root = root->child[LEFT];
    }
    return NULL;
}
