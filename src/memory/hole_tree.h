/*
 * An ordered set of holes that finds the first or last one of a sufficient size in O(log n).
 * It is an AVL tree whose nodes know the largest hole below them. The caller owns the nodes.
 */
#ifndef MEMORY_HOLE_TREE_H
#define MEMORY_HOLE_TREE_H

#include <stdint.h>

/* Compared field by field. Nodes with equal keys come in the order of their insertion. */
struct hole_key {
    uint64_t major;
    uint64_t middle;
    uint64_t minor;
};

struct hole_node {
    /* The caller sets these two, and keeps them while the node is in a tree. */
    struct hole_key key;
    uint64_t bytes;

    struct hole_node *child[2];
    uint64_t largest_bytes;
    int height;
    struct hole_node *parent;
};

/* A NULL root is the empty tree. */
void hole_tree_insert(struct hole_node **root, struct hole_node *node);
void hole_tree_remove(struct hole_node **root, struct hole_node *node);

/* The first node from key `from` on that has at least `bytes`, or NULL. */
struct hole_node *hole_tree_first(struct hole_node *root, const struct hole_key *from,
                                  uint64_t bytes);
/* The last node that has at least `bytes`, or NULL. */
struct hole_node *hole_tree_last(struct hole_node *root, uint64_t bytes);

#endif
