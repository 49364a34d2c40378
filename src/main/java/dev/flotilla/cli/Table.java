package dev.flotilla.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Columns aligned as kubectl aligns them. */
final class Table {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    private static final int GAP = 3;

    private final List<List<String>> rows = new ArrayList<>();

    Table(String... headings) {
        row(headings);
    }

    /** The text with nothing in it that a terminal would act on. */
    static String plain(String text) {
        return text.chars().anyMatch(Character::isISOControl)
                ? CONTROL.matcher(text).replaceAll(" ")
                : text;
    }

    void row(String... cells) {
        rows.add(Stream.of(cells).map(Table::plain).toList());
    }

    void print(PrintWriter out) {
        int[] widths = new int[rows.get(0).size() - 1];
        for (List<String> row : rows) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], row.get(column).length()));
        }
        for (List<String> row : rows) {
            var line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .append(" "
                                .repeat(widths[column] + GAP - row.get(column).length()));
            }
            out.print(line.append(row.get(widths.length)).toString().stripTrailing() + "\n");
        }
        out.flush();
    }
}
