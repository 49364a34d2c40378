package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

class RepliesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OBJECT      | %s
            WATCH_EVENT | {"type":"ADDED","object":%s}
            LIST        | {"metadata":{},"items":[%s]}
            """)
    void onlyTheObjectsOwnManagedFieldsAreDropped(Replies.Shape shape, String envelope) {
        String object =
                "{\"metadata\":{\"name\":\"x\",MANAGED\"uid\":\"u\"},\"spec\":{\"managedFields\":1,\"metadata\":{\"managedFields\":2}}}";
        String reply = envelope.replace("%s", object);
        byte[] sent = reply.replace("MANAGED", "\"managedFields\":[{\"manager\":\"m\"}],")
                .getBytes(StandardCharsets.UTF_8);
        assertThat(Replies.parse(sent, shape, Kinds.POD.gvk())).isEqualTo(Json.parse(reply.replace("MANAGED", "")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"kind":"L","metadata":{"continue":"c"},"items":[{"a":[1]},{"items":[]}]}       | [{"a":[1]},{"items":[]}]
            {"items":[{"metadata":{"managedFields":[{}]}}],"x":[{}],"metadata":{"continue":"c"}} | [{"metadata":{}}]
            {"items":[],"metadata":{"continue":"c"}}                                        | []
            {"items":null,"metadata":{"continue":"c"}}                                      | []
            """)
    void aPageGivesItsItemsAndItsMetadataInAnyOrder(String page, String expected) {
        var items = new ArrayList<JsonNode>();
        JsonNode metadata = Replies.readPage(page.getBytes(StandardCharsets.UTF_8), Kinds.POD.gvk(), items::add);
        assertThat(Json.text(items)).isEqualTo(expected);
        assertThat(metadata.path("continue").asString()).isEqualTo("c");
    }

    /** Any of these, taken for a page, would say that objects are gone. */
    @ParameterizedTest
    @ValueSource(strings = {"", "null", "[]", "7", "{\"items\":[{}", "{\"items\":[{}]", "{\"items\":[null]}", "<html>"})
    void whatIsNotAWholePageIsRefused(String reply) {
        assertThatThrownBy(() -> Replies.readPage(reply.getBytes(StandardCharsets.UTF_8), Kinds.POD.gvk(), item -> {}))
                .isInstanceOf(JacksonException.class);
    }
}
