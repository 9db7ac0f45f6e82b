//! The WebSocket that three of the platforms push events through.

use axum::extract::ws::{Message, WebSocket};
use serde_json::Value;

use super::Chat;

/// `answer` gives the frames that follow one of the client's, and whether events may now flow.
/// What happened while no socket was open is not sent: it is only in the history.
pub async fn serve(
    chat: Chat,
    mut socket: WebSocket,
    greeting: Value,
    mut is_ready: bool,
    answer: fn(&Chat, &Value) -> (Vec<Value>, bool),
) {
    let (mut frames, mut number, mut seq) = (vec![greeting], usize::MAX, 0);
    let mut board = chat.board.subscribe();
    loop {
        if is_ready && number == usize::MAX {
            number = chat.change(|board| {
                board.outgoing.clear();
                board.connections += 1;
                board.connections
            });
        }
        for mut frame in frames.drain(..) {
            for key in
                ["seq", "s"].into_iter().filter(|key| frame.get(key).is_some()).collect::<Vec<_>>()
            {
                (frame[key], seq) = (seq.into(), seq + 1);
            }
            if socket.send(Message::text(frame.to_string())).await.is_err() {
                return;
            }
        }
        let is_due = |board: &super::Board| {
            board.silent >= number || board.connections == number && !board.outgoing.is_empty()
        };
        tokio::select! {
            () = async { drop(board.wait_for(is_due).await) } => {
                if chat.look(|board| board.silent >= number) {
                    // Not reading also leaves pings unanswered.
                    return std::future::pending().await;
                }
                frames = chat.change(|board| std::mem::take(&mut board.outgoing));
            }
            received = socket.recv() => match received {
                Some(Ok(Message::Text(text))) => {
                    let starts;
                    (frames, starts) = answer(&chat, &serde_json::from_str(&text).unwrap());
                    is_ready |= starts;
                }
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return,
            },
        }
    }
}
