/* Stands in for the kernel behind the files that a test has made under root/. */
#ifndef STANDIN_KERNEL_H
#define STANDIN_KERNEL_H

/* Each takes one write, or one call, and returns 0 or the errno. `path` is absolute. */
int memguard_write(const char *path, const char *text);
int resctrl_write(const char *path, const char *text);
int resctrl_mkdir(const char *path);
int resctrl_rmdir(const char *path);

/* The file's text, or "". It lives until the next call. */
char *load(const char *path_format, ...) __attribute__((format(printf, 1, 2)));
void store(const char *text, const char *path_format, ...) __attribute__((format(printf, 2, 3)));

#endif
