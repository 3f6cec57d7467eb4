#pragma once
int far(void) { return 1000; }
