package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderTest {
    @TempDir
    Path root;

    @Test
    void aFolderWithOtherFilesIsLeftAlone() throws IOException {
        Path own = Files.writeString(Files.createDirectory(root.resolve("data")).resolve("thesis"), "text");

        assertThatThrownBy(() -> Folder.claim(root)).hasMessageContaining("not a sandbox's");
        assertThat(own).hasContent("text");
    }

    @Test
    void aFolderServesOneSandboxAtATimeAndStartsAfresh() throws IOException {
        Path old;
        try (Folder first = Folder.claim(root)) {
            old = Files.createFile(first.data().resolve("old"));
            assertThatThrownBy(() -> Folder.claim(root)).hasMessageContaining("already running");
            assertThat(old).exists();
        }
        Folder.claim(root).close();
        assertThat(old).doesNotExist();
    }

    @Test
    void shellSettingsSurviveAnyFolderName() throws Exception {
        try (Folder folder = Folder.claim(root.resolve("it's a $HOME"))) {
            folder.writeShellSettings(root.resolve("kubectl"), folder.kubeconfig("hub"));
            Process shell = new ProcessBuilder(
                            "/bin/sh",
                            "-c",
                            ". " + Folder.quoted(folder.shellSettings()) + "; printf %s \"$KUBECONFIG\"")
                    .start();

            assertThat(shell.getInputStream())
                    .hasContent(folder.kubeconfig("hub").toString());
        }
    }
}
