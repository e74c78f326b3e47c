services:
  heartbeat:
    build: .
    image: heartbeat:2.0.0
    restart: unless-stopped
    # Alerts name the host, and a container's own name changes each time that it is made.
    hostname: monitor
    volumes:
      # A folder, since an editor replaces a file and the container would keep the old one.
      - ./config:/etc/heartbeat:ro
      - data:/data

volumes:
  data:
