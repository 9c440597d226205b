/* The C side of given_back.icl. */
int same(void *zeros, void *text);

void swap(void *a, void *b, void **first, void **second) { *first = b, *second = a; }
int hand_on(void *zeros, void *text) { return same(zeros, text); }
