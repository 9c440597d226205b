#include <fcntl.h>
#include <unistd.h>

/* A file of 4 GB and 5 bytes, which takes no room. */
int make_huge(const char *name) { return ftruncate(creat(name, 0600), (1LL << 32) + 5); }
