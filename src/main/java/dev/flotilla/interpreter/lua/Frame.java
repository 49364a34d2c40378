package dev.flotilla.interpreter.lua;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** One message between this process and {@code host.lua}: a tag, a length and that many bytes of {@link LuaValues}. */
final class Frame {
    /** To the child: the script, its function's name, the number of results, then the arguments. */
    static final char CALL = 'C';
    /** To the child: a script to compile only. */
    static final char COMPILE = 'K';
    /** From the child, once it is ready. */
    static final char HELLO = 'H';
    /** From the child: the name of a {@link HostFunctions host function}, then its arguments. */
    static final char QUESTION = 'Q';
    /** Either way: what a function returned. */
    static final char RESULTS = 'R';
    /** From the child, a line (0 if unknown) and a text; to the child, a text. */
    static final char ERROR = 'E';
    /** From the child, which interrupted the script at the line given and can carry on. */
    static final char OUT_OF_TIME = 'T';
    /** From the child, which cannot interrupt the script. */
    static final char STUCK = 'S';

    static final char OUT_OF_MEMORY = 'M';

    private final char tag;
    private final byte[] payload;

    Frame(char tag, byte[] payload) {
        this.tag = tag;
        this.payload = payload;
    }

    static Frame read(DataInputStream input) throws IOException {
        char tag = (char) input.readUnsignedByte();
        int size = input.readInt();
        if (size < 0 || size > LuaHost.RESULT_LIMIT_BYTES) {
            throw new IOException("malformed frame");
        }
        byte[] payload = new byte[size];
        input.readFully(payload);
        return new Frame(tag, payload);
    }

    void write(DataOutputStream output) throws IOException {
        output.writeByte(tag);
        output.writeInt(payload.length);
        output.write(payload);
        output.flush();
    }

    char tag() {
        return tag;
    }

    byte[] payload() {
        return payload;
    }
}
