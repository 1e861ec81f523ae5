// The logger's console: one line in, and one line out.
#pragma once

#include <stdbool.h>

// Runs a line such as "alarm -5 30.25". The reply lasts until the next call.
const char *command_run(const char *line);

bool same_text(const char *a, const char *b);
