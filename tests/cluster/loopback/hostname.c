// Preloaded into Slurm's daemons. They listen on the address of the machine's name, which is often
// not loopback, and no setting names another.
#include <stdio.h>
#include <unistd.h>

int gethostname(char* name, size_t len) { return snprintf(name, len, "localhost") < 0 ? -1 : 0; }
