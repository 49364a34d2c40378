package dev.flotilla.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.Json;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        assertThat(Replies.parse(sent, shape)).isEqualTo(Json.parse(reply.replace("MANAGED", "")));
    }
}
