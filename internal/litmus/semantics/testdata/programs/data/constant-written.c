// Undefined: is written, but is a constant
int main(void) {
  char *text = "text";
  text[0] = 'n';
}
