// The bytes that are set may or may not decide a comparison.
// Unsupported: only partly initialised
int main(void) {
  union {
    char low;
    int whole;
  } u;
  u.low = 1;
  return u.whole == 0;
}
