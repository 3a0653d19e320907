// How loops are written. Every kernel has this, by way of layout.glsl.
//
// Loops in the kernels have their test at the bottom, and move their index on only if they go on.
// Mesa 22 runs a loop's body for all its lanes until the last has left, once more if the test is at
// the top, and lets the lanes that have left recompute values that are read after the loop.
// A loop that cannot be run again harmlessly is written with `for`, and pays for that one more turn.
//
// SwiftShader has them recompute too, but there a lane that has left reads nothing from a storage
// buffer, and so gets other values. A test at the top keeps each lane's own. So the modules that read
// storage buffers have their loops turned round, and no kernel may use `while` without `do`.

#ifdef STORAGE_ARRAYS
#define do for (bool is_looping = true; is_looping;) {
#define while(condition) is_looping = (condition); }
#endif
