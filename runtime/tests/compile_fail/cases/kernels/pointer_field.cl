typedef struct { global int *next; } Node;
kernel void run(global Node *nodes) {}
