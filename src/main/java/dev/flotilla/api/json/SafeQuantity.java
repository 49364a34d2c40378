package dev.flotilla.api.json;

import dev.flotilla.api.core.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.deser.std.StdScalarDeserializer;

/** A mix-in by which every quantity in a record comes from {@link Quantities#read}, so that records can be compared. */
@JsonDeserialize(using = SafeQuantity.Reader.class)
interface SafeQuantity {
    final class Reader extends StdScalarDeserializer<Quantity> {
        Reader() {
            super(Quantity.class);
        }

        @Override
        public Quantity deserialize(JsonParser parser, DeserializationContext context) {
            return Quantities.read(context.readTree(parser).asString());
        }
    }
}
