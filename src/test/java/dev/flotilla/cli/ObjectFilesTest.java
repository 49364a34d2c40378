package dev.flotilla.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.json.ObjectText;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void readsFilesAsEditorsSaveThem(String charset) throws IOException {
        String text =
                "\uFEFF# note\r\n---\r\n---\r\nkind: A\r\nmode: 0644\r\nname: caf\u00e9\r\nday: 2030-01-01\r\n---\r\n";
        Files.writeString(folder.resolve("a.yaml"), text, Charset.forName(charset));
        Files.writeString(folder.resolve("b.json"), "\uFEFF{\r\n\t\"kind\": \"B\"}", Charset.forName(charset));
        assertThat(read())
                .extracting(entry -> entry.object().toString())
                .containsExactly(
                        "{\"kind\":\"A\",\"mode\":420,\"name\":\"caf\u00e9\",\"day\":\"2030-01-01\"}",
                        "{\"kind\":\"B\"}");
    }

    @Test
    void opensListsAndFoldersButNotHiddenOnes() throws IOException {
        Path file = Files.createDirectory(folder.resolve("apps")).resolve("a.yml");
        Files.writeString(file, "kind: A\n---\nkind: List\nitems: [&b {kind: B}, {<<: *b, size: 1}]");
        Files.writeString(Files.createDirectory(folder.resolve(".github")).resolve("ci.yaml"), "on: push");
        Files.writeString(folder.resolve("README.md"), "{");
        assertThat(read())
                .extracting(entry ->
                        entry.origin() + " " + entry.object().path("kind").asString())
                .containsExactly(
                        file + ", document 1 A", file + ", document 2, item 1 B", file + ", document 2, item 2 B");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.yaml | a: 1~---~token: hunter2: x | document 2, line 3: not valid YAML
            a.yaml | a: 1~a: hunter2            | document 1, line 2: not valid YAML: found duplicate key a
            a.yaml | hunter2                    | document 1: expected an object, found string
            a.yaml | a: &a [*a]                 | document 1
            a.json | {}~{"a": "hunter2",]       | document 2, line 2: not valid JSON
            """)
    void anErrorNamesThePlaceAndQuotesNoValue(String name, String text, String expected) throws IOException {
        Files.writeString(folder.resolve(name), text.replace('~', '\n'));
        assertThatThrownBy(this::read)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(folder.resolve(name) + ", " + expected)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void refusesAliasesThatExplode() throws IOException {
        var text = new StringBuilder("a0: &a0 [x]\n");
        for (int level = 1; level < 40; level++) {
            text.append("a%d: &a%d [*a%d, *a%d]\n".formatted(level, level, level - 1, level - 1));
        }
        Files.writeString(folder.resolve("a.yaml"), text);
        assertThatThrownBy(this::read).hasMessageContaining("aliases repeat more than");
    }

    private List<ObjectText.Entry> read() {
        return ObjectFiles.read(List.of(folder.toString()));
    }
}
