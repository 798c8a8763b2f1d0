/* The files under models/, compiled in so that a copy of the binary alone has them. */
#ifndef BASE_SHIPPED_H
#define BASE_SHIPPED_H

struct shipped_file {
    /* Relative to models/: "allocators/tx2.yaml". */
    const char *name;
    const char *text;
};

/* Sorted by name, and ended by an entry with none. */
extern const struct shipped_file shipped_files[];

/* The file's text, or NULL. */
const char *shipped_text(const char *name);

#endif
