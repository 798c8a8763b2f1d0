#include "memory/hole_tree.h"

#include "base/number.h"

static bool is_before(const struct hole_key *a, const struct hole_key *b)
{
    if (a->major != b->major)
        return a->major < b->major;
    return a->middle != b->middle ? a->middle < b->middle : a->minor < b->minor;
}

/* Equal keys are ordered too, so that a removal always finds its node. */
static bool goes_left(const struct hole_node *node, const struct hole_node *root)
{
    if (is_before(&node->key, &root->key))
        return true;
    return !is_before(&root->key, &node->key) && (uintptr_t)node < (uintptr_t)root;
}

static int height_of(const struct hole_node *node)
{
    return node ? node->height : 0;
}

static uint64_t largest_of(const struct hole_node *node)
{
    return node ? node->largest_bytes : 0;
}

static struct hole_node *summarised(struct hole_node *node)
{
    int left = height_of(node->left);
    int right = height_of(node->right);

    node->height = 1 + (left > right ? left : right);
    node->largest_bytes =
        max_u64(node->bytes, max_u64(largest_of(node->left), largest_of(node->right)));
    return node;
}

static struct hole_node *raise_left(struct hole_node *node, struct hole_node *left)
{
    node->left = left->right;
    left->right = summarised(node);
    return summarised(left);
}

static struct hole_node *raise_right(struct hole_node *node, struct hole_node *right)
{
    node->right = right->left;
    right->left = summarised(node);
    return summarised(right);
}

static struct hole_node *balanced(struct hole_node *node)
{
    struct hole_node *left = node->left;
    struct hole_node *right = node->right;

    if (left && left->height > height_of(right) + 1) {
        if (left->right && left->right->height > height_of(left->left))
            left = raise_right(left, left->right);
        return raise_left(node, left);
    }
    if (right && right->height > height_of(left) + 1) {
        if (right->left && right->left->height > height_of(right->right))
            right = raise_left(right, right->left);
        return raise_right(node, right);
    }
    return summarised(node);
}

struct hole_node *hole_tree_insert(struct hole_node *root, struct hole_node *node)
{
    if (!root) {
        node->left = NULL;
        node->right = NULL;
        return summarised(node);
    }
    if (goes_left(node, root))
        root->left = hole_tree_insert(root->left, node);
    else
        root->right = hole_tree_insert(root->right, node);
    return balanced(root);
}

static struct hole_node *without_first(struct hole_node *root, struct hole_node **first)
{
    if (!root->left) {
        *first = root;
        return root->right;
    }
    root->left = without_first(root->left, first);
    return balanced(root);
}

static struct hole_node *joined(struct hole_node *left, struct hole_node *right)
{
    struct hole_node *root;

    if (!left || !right)
        return left ? left : right;
    right = without_first(right, &root);
    root->left = left;
    root->right = right;
    return balanced(root);
}

struct hole_node *hole_tree_remove(struct hole_node *root, const struct hole_node *node)
{
    if (root == node)
        return joined(root->left, root->right);
    if (goes_left(node, root))
        root->left = hole_tree_remove(root->left, node);
    else
        root->right = hole_tree_remove(root->right, node);
    return balanced(root);
}

struct hole_node *hole_tree_first(struct hole_node *root, const struct hole_key *from,
                                  uint64_t bytes)
{
    for (; root && root->largest_bytes >= bytes; root = root->right) {
        if (is_before(&root->key, from))
            continue;
        struct hole_node *found = hole_tree_first(root->left, from, bytes);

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
        if (largest_of(root->right) >= bytes)
            root = root->right;
        else if (root->bytes >= bytes)
            return root;
        else
            root = root->left;
    }
    return NULL;
}
