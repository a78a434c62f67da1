//! Typed messages between two of Matchline's own processes: a length, and then `postcard`.

use std::io;
use std::marker::PhantomData;

use bytes::{Bytes, BytesMut};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

/// Reads messages of one type, and writes any.
pub struct MessageCodec<Incoming> {
    frames: LengthDelimitedCodec,
    incoming: PhantomData<fn() -> Incoming>,
}

impl<Incoming> MessageCodec<Incoming> {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            frames: LengthDelimitedCodec::builder()
                .max_frame_length(most_bytes)
                .new_codec(),
            incoming: PhantomData,
        }
    }
}

impl<Incoming: DeserializeOwned> Decoder for MessageCodec<Incoming> {
    type Item = Incoming;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Incoming>> {
        let Some(frame) = self.frames.decode(buffer)? else {
            return Ok(None);
        };
        postcard::from_bytes(&frame)
            .map(Some)
            .map_err(io::Error::other)
    }
}

impl<Incoming, Outgoing: Serialize> Encoder<Outgoing> for MessageCodec<Incoming> {
    type Error = io::Error;

    fn encode(&mut self, message: Outgoing, buffer: &mut BytesMut) -> io::Result<()> {
        let frame = postcard::to_stdvec(&message).map_err(io::Error::other)?;
        self.frames.encode(Bytes::from(frame), buffer)
    }
}
