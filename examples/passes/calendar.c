// Branches: checks dates, and finds their weekdays.
#include <stdbool.h>
#include <stdio.h>

static bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

static int days_in(int year, int month) {
  switch (month) {
  case 2:
    return is_leap(year) ? 29 : 28;
  case 4:
  case 6:
  case 9:
  case 11:
    return 30;
  default:
    return month >= 1 && month <= 12 ? 31 : 0;
  }
}

static const char *describe(int year, int month, int day) {
  if (year < 1600)
    return "too early";
  if (day < 1 || day > days_in(year, month))
    return "no date";
  int days = day + 5; // the first of January 1600 was a Saturday
  for (int y = 1600; y < year; y++)
    days += is_leap(y) ? 366 : 365;
  for (int m = 1; m < month; m++)
    days += days_in(year, m);
  int weekday = days % 7;
  if (weekday == 5 && day == 13)
    return "an unlucky Friday";
  return weekday == 0 || weekday == 6 ? "a weekend" : "a working day";
}

int main(void) {
  const int dates[][3] = {{2000, 2, 29}, {1900, 2, 29}, {2023, 10, 13}, {1492, 8, 3}, {2024, 6, 1}};
  for (int i = 0; i < 5; i++)
    printf("%d-%d-%d: %s\n", dates[i][0], dates[i][1], dates[i][2],
           describe(dates[i][0], dates[i][1], dates[i][2]));
  return 0;
}
