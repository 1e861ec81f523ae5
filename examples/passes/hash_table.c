// Memory: counts words in a hash table with open addressing.
#include <stdio.h>
#include <string.h>

enum { SLOTS = 64, LONGEST = 15 };
typedef struct {
  char word[LONGEST + 1];
  int count;
} Entry;

typedef struct {
  Entry slot[SLOTS];
  int used, probes;
} Table;

static Entry *find(Table *table, const char *word) {
  unsigned hash = 5381;
  for (const char *c = word; *c; c++)
    hash = hash * 33 + (unsigned char)*c;
  for (;; hash++) {
    Entry *entry = &table->slot[hash % SLOTS];
    table->probes++;
    if (entry->count == 0) {
      strcpy(entry->word, word);
      table->used++;
    }
    if (strcmp(entry->word, word) == 0)
      return entry;
  }
}

int main(void) {
  const char *text = "one pass after one pass is not the same as the other pass after one";
  Table table;
  memset(&table, 0, sizeof table);
  while (*text) {
    char word[LONGEST + 1] = {0};
    size_t length = strcspn(text, " ");
    memcpy(word, text, length < LONGEST ? length : LONGEST);
    find(&table, word)->count++;
    text += length + (text[length] == ' ');
  }
  for (int i = 0; i < SLOTS; i++)
    if (table.slot[i].count > 1)
      printf("%s: %d\n", table.slot[i].word, table.slot[i].count);
  printf("%d words, %d probes\n", table.used, table.probes);
  return 0;
}
