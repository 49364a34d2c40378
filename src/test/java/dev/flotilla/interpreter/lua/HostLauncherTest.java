package dev.flotilla.interpreter.lua;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostLauncherTest {
    @Test
    void luaDoesNotRunWithoutItsMemoryCeiling(@TempDir Path scratch) {
        assertThatThrownBy(() -> HostLauncher.start(scratch, scratch.resolve("sh")))
                .isInstanceOf(IOException.class)
                .hasMessageEndingWith("sh to limit the memory of its process");
    }
}
