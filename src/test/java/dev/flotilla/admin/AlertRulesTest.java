package dev.flotilla.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class AlertRulesTest {
    static final Path RULES = Path.of("config/prometheus/rules.yaml");
    static final Path GRAFANA = Path.of("config/grafana/flotilla.json");

    @Test
    void theRulesAreValidAndFireAsMeant() throws Exception {
        assertThat(promtool("check", "rules", RULES.toString())).contains("SUCCESS");
        assertThat(promtool("test", "rules", "src/test/resources/dev/flotilla/admin/rules-test.yaml"))
                .contains("SUCCESS");
    }

    @Test
    void theGrafanaQueriesAreValid(@TempDir Path folder) throws Exception {
        ObjectNode file = Json.object();
        ArrayNode rules =
                file.putArray("groups").addObject().put("name", "panels").putArray("rules");
        for (String query : Json.parse(Files.readString(GRAFANA)).findValuesAsString("expr")) {
            rules.addObject()
                    .put("record", "panel" + rules.size())
                    .put("expr", query.replace("$__rate_interval", "1m"));
        }
        assertThat(rules).isNotEmpty();
        Path written = Files.writeString(folder.resolve("panels.json"), Json.text(file));
        assertThat(promtool("check", "rules", written.toString())).contains(rules.size() + " rules found");
    }

    private static String promtool(String... arguments) throws Exception {
        var command = new ProcessBuilder(Tools.find("promtool"));
        command.command().addAll(List.of(arguments));
        return Outcome.of(command).success();
    }
}
