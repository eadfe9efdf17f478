int puts(const char *);
int main(void) { return puts("hello from C") < 0; }
