//! A DNS server for a few names.

use std::net::SocketAddr;

use hickory_resolver::proto::op::{Message, ResponseCode};
use hickory_resolver::proto::rr::rdata::PTR;
use hickory_resolver::proto::rr::{RData, Record};

fn answer(name: &str) -> Result<RData, ResponseCode> {
    let pointer = |name: &str| Ok(RData::PTR(PTR(name.parse().unwrap())));
    match name.to_ascii_lowercase().trim_end_matches(".100.51.198.in-addr.arpa.") {
        "1" | "2" => pointer("one.Crawl.example."),
        "3" => pointer("three.notcrawl.example."),
        "4" => Err(ResponseCode::ServFail),
        "5" => pointer("broken.crawl.example."),
        "6" => Err(ResponseCode::Refused),
        "one.crawl.example." => Ok(RData::A("198.51.100.1".parse().unwrap())),
        "three.notcrawl.example." => Ok(RData::A("198.51.100.3".parse().unwrap())),
        "broken.crawl.example." => Err(ResponseCode::ServFail),
        _ => Err(ResponseCode::NXDomain),
    }
}

pub async fn start() -> SocketAddr {
    let socket = tokio::net::UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    tokio::spawn(async move {
        let mut packet = [0; 1500];
        while let Ok((length, peer)) = socket.recv_from(&mut packet).await {
            let mut reply = Message::from_vec(&packet[..length]).unwrap().into_response();
            let name = reply.queries[0].name().clone();
            match answer(&name.to_ascii()) {
                Ok(data) => reply.answers.push(Record::from_rdata(name, 60, data)),
                Err(code) => reply.metadata.response_code = code,
            }
            socket.send_to(&reply.to_vec().unwrap(), peer).await.unwrap();
        }
    });
    address
}
