/* The file of the tool's results, which is opened when the tool first asks for it. */
#ifndef GPU_RUNTIME_OUTPUT_H
#define GPU_RUNTIME_OUTPUT_H

/* Warns where results were lost. */
void output_flush(void);
/* For a child of fork, which gets a file of its own. */
void output_forget(void);

#endif
